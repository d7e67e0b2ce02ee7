// Package tool defines the project tools once, for the command line, the MCP server and the OpenClaw plugin.
package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// MaxInput is the size in bytes of the largest input: the largest artifact, with room for JSON's escapes.
const MaxInput = 4 * project.MaxArtifact

// A Tool is a function from one JSON object to another.
type Tool struct {
	Name        string             `json:"name"`
	Description string             `json:"description"`
	ReadOnly    bool               `json:"readOnly"`
	Input       *jsonschema.Schema `json:"inputSchema"`
	Output      *jsonschema.Schema `json:"outputSchema"`
	// Call takes empty input for {}. An error of [fault.ClassInput] is a refusal, and says what to do.
	Call func(ctx context.Context, input []byte) (json.RawMessage, error) `json:"-"`
}

// All returns the tools over a store of projects.
func All(store project.Store) []Tool {
	p := projects{store}
	return []Tool{
		define("dojo_get_context",
			"Get a project's phase, tracks, decisions, artifacts and pending action. Call it before running a skill.",
			true, p.getContext),
		define("dojo_read_artifact", "Read an artifact of a project.", true, p.readArtifact),
		define("dojo_save_artifact",
			"Save a document in a project. An earlier version of the same name is kept.",
			false, p.saveArtifact),
		define("dojo_update_state",
			"Change a project's phase, tracks, decisions or specs. All of a call is applied, or none.",
			false, p.updateState),
	}
}

// Find returns the tool with a name.
func Find(tools []Tool, name string) (Tool, error) {
	var names []string
	for _, t := range tools {
		if t.Name == name {
			return t, nil
		}
		names = append(names, t.Name)
	}
	return Tool{}, fault.Input("tool", "there is no tool %.80q: choose from %s", name, strings.Join(names, ", "))
}

func define[In, Out any](name, description string, readOnly bool, run func(context.Context, In) (Out, error)) Tool {
	// Stored objects keep whatever fields they came with, so their schemas stay open.
	object := &jsonschema.Schema{Type: "object"}
	t := Tool{
		Name: name, Description: description, ReadOnly: readOnly,
		Input: schema[In](map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[project.Phase]():    oneOf(project.Phases()),
			reflect.TypeFor[project.Status]():   oneOf(project.Statuses()),
			reflect.TypeFor[project.Category](): oneOf(project.Categories()),
		}),
		Output: schema[Out](map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[project.Track]():    object,
			reflect.TypeFor[project.Spec]():     object,
			reflect.TypeFor[project.Action]():   object,
			reflect.TypeFor[project.Artifact](): object,
			reflect.TypeFor[project.Activity](): object,
		}),
		Call: func(ctx context.Context, input []byte) (json.RawMessage, error) {
			if len(input) > MaxInput {
				return nil, fault.Input("usage", "the input of %s is longer than %d bytes", name, MaxInput)
			}
			in, err := plaintext.DecodeObject[In](input)
			if err != nil {
				return nil, fault.Input("usage", "the input of %s is not usable: %w", name, err)
			}
			out, err := run(ctx, in)
			if err != nil {
				return nil, err
			}
			var text bytes.Buffer
			encoder := json.NewEncoder(&text)
			encoder.SetEscapeHTML(false)
			err = encoder.Encode(out)
			return bytes.TrimSpace(text.Bytes()), err
		},
	}
	// A result's first field says what kind it is, and the others depend on that.
	t.Output.Required = t.Output.Required[:1]
	return t
}

func schema[T any](known map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	s, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: known})
	if err != nil {
		panic(err) // only a type that JSON cannot express has no schema
	}
	return s
}

func oneOf[T ~string](values []T) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}

// projects has a method for each tool.
type projects struct{ store project.Store }

// target is the parameter that every tool takes.
type target struct {
	ProjectID string `json:"projectId,omitempty" jsonschema:"default: the active project"`
}
