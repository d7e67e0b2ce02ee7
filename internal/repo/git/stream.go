package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// Stream calls read with the content of each of some objects, and never holds one in memory.
// An object that the clone lacks is an error.
func (r *Repo) Stream(ctx context.Context, ids []string, read func(id string, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr bytes.Buffer
	cmd := r.Command(running, "cat-file", "--batch", "--buffer")
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(ids, "\n")+"\n"), &stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fault.Outside("git", "cannot start git cat-file: %w", err)
	}
	answers := bufio.NewReaderSize(out, 64<<10)
	for _, id := range ids {
		if err := readAnswer(answers, id, read); err != nil {
			stop()
			_ = cmd.Wait() // it fails for being stopped
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return fault.Outside("git", "cannot read the object %s: %w %s", id, err, strings.TrimSpace(stderr.String()))
		}
	}
	return cmd.Wait()
}

// readAnswer takes "id type size", the content, and a line break.
func readAnswer(answers *bufio.Reader, id string, read func(string, io.Reader) error) error {
	header, err := answers.ReadString('\n')
	if err != nil {
		return err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return ErrMissing
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil {
		return err
	}
	content := io.LimitReader(answers, size)
	if err := read(id, content); err != nil {
		return err
	}
	_, restErr := io.Copy(io.Discard, content)
	_, endErr := answers.Discard(1)
	return errors.Join(restErr, endErr)
}
