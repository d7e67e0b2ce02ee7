package tree

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
)

// A cache is a folder of values, each in a file that is replaced whole. A
// checksum stands in for locks and syncing: what fails it is computed again.
// The nil cache holds nothing.
type cache struct {
	dir string
	// version starts every file's name, so that no build reads what another wrote.
	version string
}

// openCache returns the cache in dir for the running build, or nil if that cannot be identified.
func openCache(dir string) *cache {
	const headers = 32 << 10 // the linker puts the build id within these
	name, err := os.Executable()
	if err != nil {
		return nil
	}
	binary, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer binary.Close()
	info, err := binary.Stat()
	sum := sha256.New()
	if _, copyErr := io.CopyN(sum, binary, headers); err != nil || copyErr != nil {
		return nil
	}
	fmt.Fprint(sum, info.Size(), info.ModTime().UnixNano()) // for a build whose id is stripped
	return &cache{dir, fmt.Sprintf("%.8x-", sum.Sum(nil))}
}

func cachePath[T any](c *cache, name string) string {
	return filepath.Join(c.dir, fmt.Sprintf("%s%.8x", c.version, sha256.Sum256([]byte(name+"\x00"+reflect.TypeFor[T]().String()))))
}

// load returns the value of a name, or the zero value if it is absent or damaged.
func load[T any](c *cache, name string) T {
	var value, zero T
	if c == nil {
		return zero
	}
	data, err := os.ReadFile(cachePath[T](c, name))
	end := len(data) - crc32.Size
	if err != nil || end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) ||
		gob.NewDecoder(bytes.NewReader(data[:end])).Decode(&value) != nil {
		return zero
	}
	return value
}

func store[T any](c *cache, name string, value T) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(c.dir, "new-")
	if err != nil {
		return err
	}
	_, err = file.Write(binary.BigEndian.AppendUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes())))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), cachePath[T](c, name))
}

// sweep removes the files of other builds and of interrupted writes. A write
// that is under way elsewhere is lost with them, which costs only time.
func (c *cache) sweep() {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), c.version) {
			_ = os.Remove(filepath.Join(c.dir, entry.Name())) // another process may be first
		}
	}
}

// storable reports whether values of a type come back from the cache whole.
// Gob drops unexported fields without a word.
func storable(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || t.Implements(reflect.TypeFor[gob.GobEncoder]()) {
		return true
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() || !storable(field.Type, seen) {
				return false
			}
		}
		return true
	case reflect.Map:
		return storable(t.Key(), seen) && storable(t.Elem(), seen)
	case reflect.Pointer:
		return t.Elem().Kind() == reflect.Struct && storable(t.Elem(), seen) // a pointer to 0 comes back nil
	case reflect.Slice, reflect.Array:
		return storable(t.Elem(), seen)
	case reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return false
	default:
		return true
	}
}
