package notebook

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
)

const (
	// HomeEnv names the variable that moves [Home] out of the user's cache folder.
	HomeEnv = "TDSNB_HOME"
	// StaticEnv names the variable that is set when a notebook runs with nobody
	// watching, so that charts leave a picture and no script.
	StaticEnv = "TDSNB_STATIC"
)

// The pinned copy of ECharts. Its "common" bundle has every chart that we draw
// at two thirds of the full size.
const (
	EChartsPackage   = "echarts@5.6.0"
	EChartsFile      = "dist/echarts.common.min.js"
	EChartsIntegrity = "sha384-3BB1i9RyL6QcTzTUKkG9tAu4MkqwQcZG1wUsaGFVqEOS64SE18ARmIFlWzVBKJS4"
)

// Home returns the folder that holds the notebook environment and ECharts.
func Home() (string, error) {
	if home := os.Getenv(HomeEnv); home != "" {
		return filepath.Abs(home)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder for the notebook environment (%w); set %s to a folder", err, HomeEnv)
	}
	return filepath.Join(cache, "tdsnb"), nil
}

// EChartsDir returns the npm prefix below home into which ECharts is installed.
func EChartsDir(home string) string { return filepath.Join(home, EChartsPackage) }

// ECharts returns the source of the installed copy of ECharts. It fails if
// there is none, or if it is not the pinned one, byte for byte.
func ECharts() ([]byte, error) {
	home, err := Home()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(EChartsDir(home), "node_modules", "echarts", EChartsFile)
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	sum := sha512.Sum384(source)
	if "sha384-"+base64.StdEncoding.EncodeToString(sum[:]) != EChartsIntegrity {
		return nil, fmt.Errorf("%s is not the file published as %s", path, EChartsPackage)
	}
	return source, nil
}
