package agent

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestLinesArriveWholeHoweverTheyAreWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		writes := rapid.SliceOf(rapid.SliceOf(rapid.SampledFrom([]byte("ab\n")))).Draw(t, "writes")
		var got [][]byte
		w := lineWriter{active: func() {}, emit: func(lines []byte) { got = slices.AppendSeq(got, bytes.Lines(bytes.Clone(lines))) }}
		for _, p := range writes {
			_, _ = w.Write(p)
		}
		w.flush()
		if want := slices.Collect(bytes.Lines(slices.Concat(writes...))); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAnEndlessLineTakesBoundedMemory(t *testing.T) {
	var emitted string
	var dropped int
	w := lineWriter{active: func() {}, emit: func(lines []byte) { emitted += string(lines) }, dropped: func(size int) { dropped = size }}
	chunk := make([]byte, maxLine/4)
	for range 12 {
		_, _ = w.Write(chunk)
	}
	held := len(w.partial)
	_, _ = w.Write([]byte("\nnext\n"))
	if held > maxLine || dropped != 3*maxLine+1 || emitted != "next\n" {
		t.Errorf("held %d bytes, dropped %d, emitted %.20q", held, dropped, emitted)
	}
}
