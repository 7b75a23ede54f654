package notebook

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// FailedElsewhere reports whether this kernel's latest failure had the same message,
// in another cell. If not, it notes this one as the latest. Any text that tells
// cells apart will do for the cell.
func FailedElsewhere(message, cell string) bool {
	path := filepath.Join(os.Getenv(protocol.GONB_TMP_DIR_ENV), "_tdsnb-failure")
	latest, _ := os.ReadFile(path)
	if first, same := strings.CutPrefix(string(latest), message+"\x00"); same {
		return first != cell
	}
	_ = os.WriteFile(path, []byte(message+"\x00"+cell), 0o600) // or else the message is repeated
	return false
}
