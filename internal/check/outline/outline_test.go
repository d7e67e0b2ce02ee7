package outline_test

import (
	"testing"

	"github.com/dojo/dojo/internal/check/outline"
)

func TestProductCodeIsToldFromWhatSurroundsIt(t *testing.T) {
	for name, want := range map[string]bool{
		"store/store.go": true, "text/template/parse.go": true, "src/main/java/com/example/Till.java": true, "src/attestation.py": true,
		"store/store_test.go": false, "store/storetest/store.go": false, "pkg/httpmock/stub.go": false, "api/fake_client.go": false,
		"examples/start.rs": false, "packages/create/template-vue/main.js": false, "docs/conf.py": false,
		"types.d.ts": false, "types.pyi": false, "Button.stories.tsx": false, "main.c": false,
	} {
		if got := outline.IsProduct(name); got != want {
			t.Errorf("IsProduct(%q) = %v", name, got)
		}
	}
}
