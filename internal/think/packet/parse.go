package packet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// MaxSize is the size in bytes of the largest packet that [Read] accepts.
const MaxSize = 8 << 20

// Read reads a packet that comes from outside, and refuses a bad one by the name of the field.
func Read(r io.Reader) (Packet, error) {
	text, err := plaintext.Read(r, MaxSize)
	var p Packet
	if err == nil {
		err = decode(text, &p)
	}
	if err != nil {
		return Packet{}, fault.Input("packet", "cannot read the packet: %w", err)
	}
	return p, nil
}

func decode(text []byte, p *Packet) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("it is empty")
	}
	if err := plaintext.JSONMistake(text, 0); err != nil {
		return err
	}
	var head struct{ Version string }
	_ = json.Unmarshal(text, &head) // conform names a value of the wrong kind
	if head.Version != "" && head.Version != Version {
		return fmt.Errorf("version is %.20q, and this dojo reads only %q", head.Version, Version)
	}
	if err := conform(bytes.TrimSpace(text), reflect.TypeFor[Packet](), "", ""); err != nil {
		return err
	}
	return json.Unmarshal(text, p)
}

// conform checks what package json lets pass: a key that is missing, unknown or
// null, and a word that is not among the choices.
func conform(value json.RawMessage, t reflect.Type, path, choices string) error {
	null := string(value) == "null"
	wrong := func(want string) error {
		return fmt.Errorf("%s is %.40s, and must be %s", name(path), strings.Join(strings.Fields(string(value)), " "), want)
	}
	switch t.Kind() {
	case reflect.Pointer:
		if json.Unmarshal(value, new(string)) != nil {
			return wrong("a string or null")
		}
	case reflect.Struct:
		var members map[string]json.RawMessage
		if null || json.Unmarshal(value, &members) != nil {
			return wrong("an object")
		}
		return conformMembers(members, t, path)
	case reflect.Slice:
		var items []json.RawMessage
		if null || json.Unmarshal(value, &items) != nil {
			return wrong("a list")
		}
		for i, item := range items {
			if err := conform(item, t.Elem(), fmt.Sprintf("%s[%d]", path, i), ""); err != nil {
				return err
			}
		}
	default:
		got := reflect.New(t)
		if null || json.Unmarshal(value, got.Interface()) != nil {
			wanted := map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "true or false", reflect.Float64: "a number"}
			return wrong(wanted[t.Kind()])
		}
		if words := strings.Fields(choices); len(words) > 0 && !slices.Contains(words, got.Elem().String()) {
			return wrong("one of " + strings.Join(words, ", "))
		}
	}
	return nil
}

func conformMembers(members map[string]json.RawMessage, t reflect.Type, path string) error {
	for field := range t.Fields() {
		key := field.Tag.Get("json")
		value, ok := members[key]
		if !ok {
			return fmt.Errorf("%s is missing", name(path+"."+key))
		}
		if err := conform(value, field.Type, path+"."+key, field.Tag.Get("oneof")); err != nil {
			return err
		}
		delete(members, key)
	}
	if len(members) > 0 {
		// An unknown field is refused: to drop it would lose data, and to keep it would make an export invalid.
		unknown := slices.Min(slices.Collect(maps.Keys(members)))
		return fmt.Errorf("%.80s is no field of DojoPacket %s", name(path+"."+unknown), Version)
	}
	return nil
}

func name(path string) string {
	if path == "" {
		return "the whole text"
	}
	return path[1:]
}
