package taskfile_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/source/taskfile"
	"github.com/dojo/dojo/internal/sys/fault"
)

// FuzzRead holds any file to this: it is refused as bad input, or its items can all be stored and done in some order.
func FuzzRead(f *testing.F) {
	for _, c := range plans() {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := read(text)
		if err != nil && !fault.HasClass(err, fault.ClassInput) {
			t.Fatal(err)
		}
		waiting := map[string]taskfile.Item{}
		for _, item := range file.Items {
			whole := item.Key + item.Title + item.Details
			if _, twice := waiting[item.Key]; twice || item.Key == "" || item.Title == "" || !utf8.ValidString(whole) || strings.ContainsRune(whole, 0) {
				t.Fatalf("%q cannot be stored", item)
			}
			waiting[item.Key] = item
		}
		done := map[string]bool{}
		for len(waiting) > 0 {
			before := len(waiting)
			for key, item := range waiting {
				if allIn(done, item.After) {
					done[key] = true
					delete(waiting, key)
				}
			}
			if len(waiting) == before {
				t.Fatalf("these can never start: %q", waiting)
			}
		}
	})
}

func allIn(set map[string]bool, keys []string) bool {
	for _, key := range keys {
		if !set[key] {
			return false
		}
	}
	return true
}
