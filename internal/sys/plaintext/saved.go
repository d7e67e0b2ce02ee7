package plaintext

import (
	"bytes"
	"strings"
)

// mark is the byte order mark, which some editors put at the start of a UTF-8 file.
const mark = "\ufeff"

// Start returns the offset at which the text of a saved file starts, past any byte order mark.
// It is for callers whose offsets must fit the saved bytes.
func Start[T string | []byte](saved T) int {
	if len(saved) >= len(mark) && string(saved[:len(mark)]) == mark {
		return len(mark)
	}
	return 0
}

// Trim returns a saved file without its byte order mark. It copies nothing and refuses nothing.
func Trim[T string | []byte](saved T) T { return saved[Start(saved):] }

// Normalize removes the byte order mark and the Windows line ends that an editor may add.
func Normalize(saved string) string { return strings.ReplaceAll(Trim(saved), "\r\n", "\n") }

// Restore undoes [Normalize]: it gives text the byte order mark and the line ends that saved has.
func Restore(text, saved string) string {
	if strings.Contains(saved, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return saved[:Start(saved)] + text
}

// IsUTF16 reports whether a saved file starts with a byte order mark of UTF-16.
func IsUTF16(saved []byte) bool {
	return bytes.HasPrefix(saved, []byte("\xff\xfe")) || bytes.HasPrefix(saved, []byte("\xfe\xff"))
}
