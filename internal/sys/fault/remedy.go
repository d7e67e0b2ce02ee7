package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"syscall"
)

// WithRemedy adds the fix to an error of the file system that may turn up
// anywhere, so that no caller needs a case for it. It leaves others as they are.
func WithRemedy(err error) error {
	_, ofNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, syscall.EROFS):
		const remedy = "That file system is read-only: mount it for writing, or use a copy of the repository and a DOJO_HOME elsewhere"
		return fmt.Errorf("%w\n%s", err, remedy)
	case errors.Is(err, fs.ErrPermission) && !ofNetwork, readOnlyDatabase(err):
		const remedy = "Your user lacks permission: check the owner and mode of that path and of its folder (`ls -ld`), " +
			"and change them with chown or chmod"
		return fmt.Errorf("%w\n%s", err, remedy)
	}
	return err
}

// readOnlyDatabase recognises SQLITE_READONLY, whose error wraps none of the file system's.
func readOnlyDatabase(err error) bool {
	const primary, readOnly = 0xff, 8
	coded, ok := errors.AsType[interface {
		error
		Code() int
	}](err)
	return ok && coded.Code()&primary == readOnly
}
