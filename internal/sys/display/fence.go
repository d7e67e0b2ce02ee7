package display

import "strings"

// Fence quotes text in Markdown so that nothing in it can close the fence.
func Fence(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + strings.TrimRight(text, "\r\n") + "\n" + fence
}
