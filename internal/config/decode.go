package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dojo/dojo/internal/fault"
)

// decode lays the file over cfg.
func (f File) decode(cfg *Config) error {
	if err := Decode(f, cfg); err != nil {
		return err
	}
	if err := cfg.validate(); err != nil {
		return fault.Input("config", "%s: %w", f.Name, err)
	}
	return nil
}

// Decode reads a TOML file into a struct. An error gives the line and, for an unknown key, the nearest known one.
func Decode[T any](f File, into *T) error {
	if len(f.Content) > MaxFileSize {
		return fault.Input("config", "%s is larger than the limit of %d MiB", f.Name, MaxFileSize>>20)
	}
	text := transform.NewReader(bytes.NewReader(f.Content), unicode.BOMOverride(transform.Nop))
	err := toml.NewDecoder(text).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fault.Input("config", "%s:%d: unknown key %q: did you mean %q?",
			f.Name, line, strings.Join(first.Key(), "."), nearestKey[T](first.Key()))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fault.Input("config", "%s:%d: %s\n%s", f.Name, line, explain[T](bad), bad.String())
	}
	if err != nil {
		return fault.Input("config", "%s: %w", f.Name, err)
	}
	return nil
}

// explain says what a key takes, where the decoder would speak of Go types.
func explain[T any](bad *toml.DecodeError) string {
	key := strings.Join(bad.Key(), ".")
	if takes, ok := keysLike[T](bad.Key())[key]; ok && takes != "" {
		return fmt.Sprintf("%s takes %s, and may be set only once", key, takes)
	}
	return "this is not valid TOML"
}

// keysLike maps every known key to a description of its value, which is empty
// for a table. Where the user chooses a name, it is the one in near.
func keysLike[T any](near toml.Key) map[string]string {
	keys := map[string]string{}
	var walk func(key []string, t reflect.Type)
	walk = func(key []string, t reflect.Type) {
		takes := ""
		switch kind := t.Kind(); {
		case t == reflect.TypeFor[Duration]():
			takes = `a length of time, like "90s"`
		case kind == reflect.Struct:
			for field := range t.Fields() {
				if name := field.Tag.Get("toml"); name != "-" {
					walk(append(slices.Clip(key), name), field.Type)
				}
			}
		case kind == reflect.Pointer:
			walk(key, t.Elem())
			return
		case kind == reflect.Map:
			name := "NAME"
			if len(near) > len(key) && near[0] == key[0] {
				name = near[len(key)]
			}
			walk(append(slices.Clip(key), name), t.Elem())
		case kind == reflect.Slice && t.Elem().Kind() == reflect.Struct:
			walk(key, t.Elem())
		case kind == reflect.Slice:
			takes = `a list of quoted strings, like ["one", "two"]`
		case kind == reflect.String:
			takes = "a quoted string"
		case kind == reflect.Bool:
			takes = "true or false"
		case kind == reflect.Float64:
			takes = "a number"
		default:
			takes = "a whole number"
		}
		if len(key) > 0 {
			keys[strings.Join(key, ".")] = takes
		}
	}
	walk(nil, reflect.TypeFor[T]())
	return keys
}

// nearestKey prefers the same name in another table, then the closest spelling.
func nearestKey[T any](unknown toml.Key) string {
	known := slices.Sorted(maps.Keys(keysLike[T](unknown)))
	for _, key := range known {
		if strings.HasSuffix(key, "."+unknown[len(unknown)-1]) {
			return key
		}
	}
	return Nearest(strings.Join(unknown, "."), known)
}
