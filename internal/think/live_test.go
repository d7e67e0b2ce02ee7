package think_test

import (
	"os"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

// TestLiveProviders spends a little on each default provider that has a key. With -v it shows the replies.
func TestLiveProviders(t *testing.T) {
	if os.Getenv("DOJO_TEST_LIVE") != "1" {
		t.Skip("calls real providers: set DOJO_TEST_LIVE=1 and DEEPSEEK_API_KEY or OPENAI_API_KEY")
	}
	all := llm.New(config.Config{}, os.Environ())
	if len(all.Models) == 0 {
		t.Fatal("no key is set")
	}
	for _, model := range all.Models {
		t.Run(model.Name(), func(t *testing.T) {
			thread, err := think.Partner{Models: &llm.Client{Models: []llm.Model{model}, Keys: all.Keys}, Now: time.Now}.Open("", false)
			if err != nil {
				t.Fatal(err)
			}
			for i, message := range []string{
				"I have eight months of savings, and I'm torn between building a product and consulting.",
				"What are my options?",
				"I have too many ideas: invoices for vets, shift rotas, a game, a newsletter, a map of trails.",
				"Let's build the invoicing tool.",
			} {
				reply, err := thread.Say(t.Context(), think.Request{Message: message})
				if err != nil || reply.Source != model.Name() || reply.Mode != packet.Modes()[i] || reply.Packet.TraceSummary.TokensTotal == 0 {
					t.Fatalf("%+v, %v", reply, err)
				}
				t.Log(thread.Session.Turns[i].Reply)
			}
		})
	}
}
