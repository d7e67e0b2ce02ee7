package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Why an object cannot be read.
var (
	ErrMissing  = errors.New("its content is not in this clone")
	ErrTooLarge = errors.New("it is too large")
)

// BlobID returns the id of a blob, by the hash that made another id of its repository.
func BlobID(content []byte, like string) string {
	sum := sha1.New()
	if len(like) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", len(content))
	sum.Write(content)
	return hex.EncodeToString(sum.Sum(nil))
}

// Objects reads blobs through one long-lived git process, which starts at the
// first read. It is safe for concurrent use.
type Objects struct {
	repo *Repo

	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// Objects returns a reader of the repository's blobs. The caller closes it.
func (r *Repo) Objects() *Objects { return &Objects{repo: r} }

// Read returns an object's content. One of more than limit bytes is refused
// without being read.
func (o *Objects) Read(ctx context.Context, id string, limit int) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if o.cmd == nil {
		if err := o.start(context.WithoutCancel(ctx)); err != nil {
			return nil, fault.Outside("git", "cannot start git cat-file: %w", err)
		}
	}
	size, err := o.ask("info", id)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, ErrTooLarge
	}
	if _, err := o.ask("contents", id); err != nil {
		return nil, err
	}
	content := make([]byte, size+1) // a line break follows it
	if _, err := io.ReadFull(o.out, content); err != nil {
		return nil, o.broken(id, err)
	}
	return content[:size:size], nil
}

func (o *Objects) start(ctx context.Context) error {
	cmd := o.repo.Command(ctx, "cat-file", "--batch-command")
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	o.cmd, o.in, o.out = cmd, in, bufio.NewReaderSize(out, 64<<10)
	return nil
}

// ask sends one command and returns the size in its answer.
func (o *Objects) ask(command, id string) (int, error) {
	if _, err := fmt.Fprintln(o.in, command, id); err != nil {
		return 0, o.broken(id, err)
	}
	line, err := o.out.ReadString('\n')
	if err != nil {
		return 0, o.broken(id, err)
	}
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return 0, ErrMissing
	}
	return strconv.Atoi(fields[2])
}

// broken ends a process that stopped answering, so that the next read gets a new one.
func (o *Objects) broken(id string, err error) error {
	return fault.Outside("git", "git cat-file stopped while reading %s (dojo needs git 2.38 or later): %w", id, errors.Join(err, o.stop()))
}

// Close ends the git process.
func (o *Objects) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.stop()
}

func (o *Objects) stop() error {
	if o.cmd == nil {
		return nil
	}
	err := errors.Join(o.in.Close(), o.cmd.Wait())
	o.cmd = nil
	return err
}
