package config

import "github.com/pelletier/go-toml/v2"

// Decode reads a TOML file into a struct.
func Decode[T any](f File, into *T) error { return toml.Unmarshal(f.Content, into) }
