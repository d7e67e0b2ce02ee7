//go:build !cgo

package syntax

func concreteTree(grammar, string, int) (*concrete, []*Node, error) { return nil, nil, ErrNoCgo }
