package cli

import (
	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app/doctor"
)

func (s *session) newDoctor() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what is missing on this machine, and how to fix it",
		Long: `Show what dojo needs, what it found, what is confined and how much disk its
checkouts take, with the fix for each gap. It runs none of the repository's commands.

The exit code is 1 if something is missing that dojo cannot work without.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report := s.app.Doctor(cmd.Context())
			s.show(report, func(p *printer) { p.diagnosis(report) })
			if !report.OK {
				return errNo
			}
			return nil
		},
	}
}

func (p *printer) diagnosis(report doctor.Report) {
	tones := map[doctor.Status]tone{doctor.OK: good, doctor.Warning: caution, doctor.Missing: bad}
	var rows [][]painted
	for _, c := range report.Checks {
		status := p.paint(tones[c.Status], string(c.Status))
		rows = append(rows, []painted{status, p.paint(strong, c.Name), p.paint(plain, firstLine(c.Detail))})
		if c.Fix != "" {
			rows = append(rows, []painted{"", "", p.paint(plain, "Fix: "+c.Fix)})
		}
	}
	p.table(rows)
	p.next(report.Next)
}
