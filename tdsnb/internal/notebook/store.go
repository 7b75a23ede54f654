package notebook

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/janpfeifer/gonb/gonbui/protocol"
	"github.com/natefinch/atomic"
)

// storeCapacity is the most that one kernel's store holds, in bytes.
const storeCapacity = 512 << 20

// Recall returns the value that a cell of this kernel last gave to [Remember]
// for key, if it is still held and the library has not changed since. Outside a
// notebook it finds nothing.
func Recall(key []byte) ([]byte, bool) {
	if s := kernelStore(); s != nil {
		return s.recall(key)
	}
	return nil, false
}

// Remember keeps value for later cells of this kernel. Outside a notebook it
// does nothing. It reports no failure, since that only costs a later cell the
// time to compute the value again.
func Remember(key, value []byte) {
	if s := kernelStore(); s != nil {
		_ = s.remember(key, value)
	}
}

// kernelStore returns the running kernel's store, or nil. It lies in the folder
// where GoNB builds cells, which is the owner's alone and goes with the kernel.
var kernelStore = sync.OnceValue(func() *store {
	kernelDir := os.Getenv(protocol.GONB_TMP_DIR_ENV)
	if !Active() || kernelDir == "" {
		return nil
	}
	build, err := libraryBuild()
	if err != nil {
		return nil
	}
	// Go's tools pass over a folder whose name begins with an underscore.
	return &store{dir: filepath.Join(kernelDir, "_tdsnb"), build: build, capacity: storeCapacity}
})

// store keeps each value in a file, and drops those used least recently.
type store struct {
	dir      string
	build    [sha256.Size]byte
	capacity int64
}

func (s *store) path(key []byte) string {
	name := sha256.Sum256(slices.Concat(s.build[:], key))
	return filepath.Join(s.dir, hex.EncodeToString(name[:]))
}

func (s *store) recall(key []byte) ([]byte, bool) {
	path := s.path(key)
	value, err := os.ReadFile(path)
	if err != nil {
		return nil, false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // only decides what is dropped first
	return value, true
}

func (s *store) remember(key, value []byte) error {
	path := s.path(key)
	if err := os.Mkdir(s.dir, 0o700); err != nil && !os.IsExist(err) {
		return err
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	room := s.capacity - int64(len(value))
	if room < 0 {
		return nil
	}
	if err := s.trim(room); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(value)) // a new file is owner-only
}

// trim keeps the most recently used files that fit in size bytes.
func (s *store) trim(size int64) error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if size -= file.Size(); size < 0 {
			if err := os.RemoveAll(filepath.Join(s.dir, file.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}
