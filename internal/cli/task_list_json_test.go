package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

func TestBatchesOfTasksAreEncodedAsOneListIs(t *testing.T) {
	tasks := make([]task.Task, 5)
	for i := range tasks {
		tasks[i] = task.Task{
			ID: fmt.Sprint(i), DependsOn: []string{}, Title: "<a> & \"b\": [{,\n\\ é \x01 \u2028 \xff", CostUSD: new(0.1 * float64(i)),
			Receipt: &referee.Receipt{Warnings: []string{"w", "x"}},
		}
	}
	var got, want strings.Builder
	newPrinter(&got, nil).joinItems([][]byte{listItems(tasks[:2]), listItems(tasks[2:])})
	newPrinter(&want, nil).json(taskList{tasks})
	if got.String() != want.String() {
		t.Errorf("got\n%s\nwant\n%s", got.String(), want.String())
	}
}
