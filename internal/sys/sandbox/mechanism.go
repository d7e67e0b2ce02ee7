package sandbox

// A Mechanism is a way to enforce a policy.
type Mechanism string

// The mechanisms.
const (
	None Mechanism = ""
	// Namespaces enforce all of a policy.
	Namespaces Mechanism = "namespaces"
	// Landlock enforces what it says of files.
	Landlock Mechanism = "Landlock"
	// Seatbelt enforces all of it, but cannot give a process a loopback of its own.
	Seatbelt Mechanism = "Seatbelt"
)

// Support is the mechanism that applies.
type Support struct {
	Mechanism Mechanism
	// Shortfall says why it is not a better one, if there is one.
	Shortfall string
}

// String says exactly what is confined.
func (s Support) String() string {
	switch s.Mechanism {
	case Namespaces:
		return "confined by namespaces (files, environment and network)"
	case Landlock:
		return "confined by Landlock (files and environment; the network and local sockets are open)"
	case Seatbelt:
		return "confined by Seatbelt (files, environment and outside hosts; this machine's ports are open)"
	default:
		return "not confined (" + s.Shortfall + ")"
	}
}
