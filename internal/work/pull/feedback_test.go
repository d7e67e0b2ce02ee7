package pull

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/proc"
)

func TestASecretAtTheCutOfLongFeedbackLeavesNoPartOfItself(t *testing.T) {
	const secret = "zq81kfh27dmc94hs"
	mask := proc.NewMasker([]string{"API_TOKEN=" + secret}).Mask
	long := feedback{gist: strings.Repeat("x", 465) + secret + " more", text: strings.Repeat("x", 19_992) + secret + " more"}
	r := reworkFor([]feedback{long}, mask)
	for _, text := range []string{r.Reason, r.Evidence} {
		if !strings.HasSuffix(text, "…") || strings.Contains(text, secret[:4]) {
			t.Errorf("it ends with %q", text[len(text)-30:])
		}
	}
}
