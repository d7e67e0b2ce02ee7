package config

import (
	"fmt"
	"time"
)

// A Duration is a positive length of time, written like "90s".
type Duration struct{ time.Duration }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed <= 0 {
		return notDuration(text)
	}
	d.Duration = parsed
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// notDuration is the error for a text that is no [Duration].
type notDuration string

func (text notDuration) Error() string {
	return fmt.Sprintf(`%q is not a length of time: write it with a unit, like "90s" or "10m"`, string(text))
}
