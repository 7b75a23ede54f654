package lab

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const loopback = "127.0.0.1"

// Server says how to serve JupyterLab.
type Server struct {
	Root     string            // the folder that it shows
	Notebook string            // the file that it opens, below Root
	Port     int               // the first port to try; 8888 by default
	Browser  bool              // whether to open the user's browser
	Ready    func(link string) // called once the link, which holds the token, works
}

// Serve runs JupyterLab on loopback, behind a new token, until ctx is cancelled
// or the user shuts it down.
func (e *Environment) Serve(ctx context.Context, server Server) error {
	relative, err := filepath.Rel(server.Root, server.Notebook)
	if err != nil {
		return err
	}
	link := url.URL{Scheme: "http", Path: "/lab/tree/" + filepath.ToSlash(relative)}
	s, err := e.newSession(ctx, "jupyter-lab", "--ip="+loopback, "--port="+strconv.Itoa(cmp.Or(server.Port, 8888)),
		"--ServerApp.root_dir="+server.Root, "--LabApp.default_url="+link.EscapedPath(),
		"--LabApp.open_browser="+strconv.FormatBool(server.Browser),
		"--ServerApp.allow_root="+strconv.FormatBool(os.Geteuid() == 0), "--log-level=WARN")
	if err != nil {
		return err
	}
	defer s.close()
	token := rand.Text()
	if err := s.configure(token); err != nil {
		return err
	}
	// GoNB logs every step, which would bury the link.
	log, err := os.OpenFile(filepath.Join(e.jupyter, "lab.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	s.Dir, s.Stdout, s.Stderr = server.Root, log, log
	s.Env = append(s.Env, "JUPYTERLAB_WORKSPACES_DIR="+filepath.Join(s.scratch, "tabs")) // those of another root would not open
	if err := s.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- s.Wait() }()
	for poll := time.Tick(50 * time.Millisecond); ; {
		select {
		case err := <-exited:
			if err == nil || ctx.Err() != nil {
				return nil
			}
			return fmt.Errorf("JupyterLab stopped (%w); %s says why", err, log.Name())
		case <-poll:
			if address, ok := s.listening(); ok {
				link.Host, link.RawQuery, poll = address, "token="+token, nil
				server.Ready(link.String())
			}
		}
	}
}

// configure writes the settings that outrank any on this machine. The token is
// among them because every user can read a command line.
func (s *session) configure(token string) error {
	return errors.Join(
		writeJSON(filepath.Join(s.scratch, "jupyter_server_config.json"), object{
			"IdentityProvider": object{"token": token},
			"ServerApp":        object{"jpserver_extensions": object{"jupyter_lsp": false}}, // GoNB completes code itself
			"LabApp": object{
				"check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
				"extension_manager":       "readonly",
			},
		}),
		writeJSON(filepath.Join(s.scratch, "labconfig", "default_setting_overrides.json"), object{
			"@jupyterlab/apputils-extension:notification": object{"fetchNews": "false"},
		}),
	)
}

// listening returns the server's address, once it takes connections.
func (s *session) listening() (string, bool) {
	data, err := os.ReadFile(filepath.Join(s.scratch, fmt.Sprintf("jpserver-%d.json", s.Process.Pid)))
	var info struct{ Port int }
	if err != nil || json.Unmarshal(data, &info) != nil {
		return "", false
	}
	address := net.JoinHostPort(loopback, strconv.Itoa(info.Port))
	connection, err := net.Dial("tcp", address)
	if err != nil {
		return "", false
	}
	return address, connection.Close() == nil
}
