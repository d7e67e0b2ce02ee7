// Package plaintext turns the bytes of a file that a person saved into text,
// and says what to retype where a parser stops. It alone knows of byte order marks.
//
// [Read] is for a file that dojo is given, and refuses one that is not text. [Trim] is for
// bytes that are already in memory, and that are to be used whatever they hold.
package plaintext

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge is what [Read] wraps for a text that passes its limit.
var ErrTooLarge = errors.New("it is larger than the limit")

// Read returns up to limit bytes of UTF-8. It honours a byte order mark, and guesses at no other encoding.
func Read(r io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > limit && limit >= 1<<20:
		return nil, fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
	case len(text) > limit:
		return nil, fmt.Errorf("%w of %d KiB", ErrTooLarge, limit>>10)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("it is not UTF-8 text: save it as UTF-8")
	}
	return text, nil
}

// Line returns the number of the line that holds an offset.
func Line(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
