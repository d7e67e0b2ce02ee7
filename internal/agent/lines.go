package agent

import "bytes"

// maxLine bounds the memory that one line of a CLI's output can take. Only the
// echo of a huge file comes near it.
const maxLine = 16 << 20

// A lineWriter passes on whole lines, and drops any that is longer than maxLine.
type lineWriter struct {
	// active is called on any output, and dropped with the size of a dropped line.
	active  func()
	emit    func(lines []byte)
	dropped func(size int)

	// partial is the unfinished line, unless its size has passed maxLine.
	partial []byte
	size    int
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.active()
	rest := p
	if w.size > 0 {
		if end := bytes.IndexByte(rest, '\n') + 1; end > 0 {
			w.hold(rest[:end])
			w.flush()
			rest = rest[end:]
		}
	}
	if end := bytes.LastIndexByte(rest, '\n') + 1; end > 0 {
		w.emit(rest[:end])
		rest = rest[end:]
	}
	w.hold(rest)
	return len(p), nil
}

func (w *lineWriter) hold(p []byte) {
	w.size += len(p)
	if w.size <= maxLine {
		w.partial = append(w.partial, p...)
	}
}

// flush passes on the line that is being held.
func (w *lineWriter) flush() {
	if w.size > maxLine {
		w.dropped(w.size)
	} else if w.size > 0 {
		w.emit(w.partial)
	}
	w.partial, w.size = nil, 0
}
