package project

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dojo/dojo/internal/sys/plaintext"
)

// unknown holds the members of a JSON object that dojo has no field for, as
// text with a comma before each, so that they are written back as they came.
type unknown string

func decode[T any](data []byte, into *T, rest *unknown) error {
	data = plaintext.Trim(data)
	var known []string
	for field := range reflect.TypeFor[T]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			known = append(known, name)
		}
	}
	var kept strings.Builder
	if object := gjson.ParseBytes(data); object.IsObject() {
		for key, value := range object.ForEach {
			if !slices.Contains(known, key.Str) {
				kept.WriteString("," + key.Raw + ":" + value.Raw)
			}
		}
	}
	*rest = unknown(kept.String())
	return json.Unmarshal(data, into)
}

func encode[T any](object T, rest unknown) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(object)
	return append(bytes.TrimSuffix(out.Bytes(), []byte("}\n")), rest+"}"...), err
}

// document returns the text of a whole file.
func document[T any](object T, rest unknown) (string, error) {
	compact, err := encode(object, rest)
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	err = json.Indent(&out, compact, "", "  ")
	return out.String(), err
}

// list keeps an empty list from being written as null.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// These have the fields of the types that they copy, and none of the methods.
type (
	plainMetadata Metadata
	plainTrack    Track
	plainDecision Decision
	plainSpec     Spec
	plainArtifact Artifact
	plainAction   Action
	plainActivity Activity
	plainThinking Thinking
)

// UnmarshalJSON keeps unknown fields.
func (m *Metadata) UnmarshalJSON(b []byte) error { return decode(b, (*plainMetadata)(m), &m.unknown) }

// MarshalJSON restores unknown fields.
func (m Metadata) MarshalJSON() ([]byte, error) { return encode(plainMetadata(m), m.unknown) }

// UnmarshalJSON keeps unknown fields.
func (t *Track) UnmarshalJSON(b []byte) error { return decode(b, (*plainTrack)(t), &t.unknown) }

// MarshalJSON restores unknown fields.
func (t Track) MarshalJSON() ([]byte, error) {
	t.Dependencies = list(t.Dependencies)
	return encode(plainTrack(t), t.unknown)
}

// UnmarshalJSON keeps unknown fields.
func (d *Decision) UnmarshalJSON(b []byte) error { return decode(b, (*plainDecision)(d), &d.unknown) }

// MarshalJSON restores unknown fields.
func (d Decision) MarshalJSON() ([]byte, error) { return encode(plainDecision(d), d.unknown) }

// UnmarshalJSON keeps unknown fields.
func (s *Spec) UnmarshalJSON(b []byte) error { return decode(b, (*plainSpec)(s), &s.unknown) }

// MarshalJSON restores unknown fields.
func (s Spec) MarshalJSON() ([]byte, error) { return encode(plainSpec(s), s.unknown) }

// UnmarshalJSON keeps unknown fields.
func (a *Artifact) UnmarshalJSON(b []byte) error { return decode(b, (*plainArtifact)(a), &a.unknown) }

// MarshalJSON restores unknown fields.
func (a Artifact) MarshalJSON() ([]byte, error) { return encode(plainArtifact(a), a.unknown) }

// UnmarshalJSON keeps unknown fields.
func (a *Action) UnmarshalJSON(b []byte) error { return decode(b, (*plainAction)(a), &a.unknown) }

// MarshalJSON restores unknown fields.
func (a Action) MarshalJSON() ([]byte, error) { return encode(plainAction(a), a.unknown) }

// UnmarshalJSON keeps unknown fields.
func (a *Activity) UnmarshalJSON(b []byte) error { return decode(b, (*plainActivity)(a), &a.unknown) }

// MarshalJSON restores unknown fields.
func (a Activity) MarshalJSON() ([]byte, error) { return encode(plainActivity(a), a.unknown) }

// UnmarshalJSON keeps unknown fields.
func (t *Thinking) UnmarshalJSON(b []byte) error { return decode(b, (*plainThinking)(t), &t.unknown) }

// MarshalJSON restores unknown fields.
func (t Thinking) MarshalJSON() ([]byte, error) { return encode(plainThinking(t), t.unknown) }
