package plaintext

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"
)

// DecodeObject reads a text that is one JSON object, or is empty and so stands for {}.
// It refuses an unknown field, since a misspelt one would otherwise be lost without a word.
func DecodeObject[T any](text []byte) (value T, err error) {
	text = bytes.TrimSpace(Trim(text))
	switch {
	case len(text) == 0:
		return value, nil
	case !utf8.Valid(text):
		return value, errors.New("it is not UTF-8")
	case text[0] != '{':
		return value, errors.New("it must be a JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wrong.Field = withoutEmbedded(reflect.TypeFor[T](), wrong.Field)
		err = WrongType(wrong)
	}
	if err != nil {
		return value, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return value, errors.New("it goes on after its JSON object")
	}
	return value, nil
}

// withoutEmbedded drops the names of embedded structs from the start of a field's path. The decoder
// puts them there, but the JSON does not have them.
func withoutEmbedded(t reflect.Type, path string) string {
	first, rest, nested := strings.Cut(path, ".")
	if !nested || t.Kind() != reflect.Struct {
		return path
	}
	if field, found := t.FieldByName(first); found && field.Anonymous {
		return withoutEmbedded(field.Type, rest)
	}
	return path
}
