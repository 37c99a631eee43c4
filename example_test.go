package gsql_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	session, err := gsql.Open(gsql.Options{MemoryLimit: 2 << 30})
	if err != nil {
		panic(err)
	}
	defer session.Close()

	result, err := session.Query(context.Background(), `
		SELECT region, sum(amount) AS total
		FROM VALUES ('north', 10), ('south', 5), ('north', 7), ('west', 1) AS sales(region, amount)
		WHERE amount >= :least GROUP BY region ORDER BY total DESC`, gsql.Named("least", 5))
	if err != nil {
		panic(err)
	}
	defer result.Close()

	for result.Next() {
		batch := result.RecordBatch()
		regions, totals := batch.Column(0).(*array.String), batch.Column(1).(*array.Int64)
		for i := range regions.Len() {
			fmt.Println(regions.Value(i), totals.Value(i))
		}
	}
	if err := result.Err(); err != nil {
		panic(err)
	}
	// Output:
	// north 17
	// south 5
}

func ExampleSession_Register() {
	ctx := context.Background()
	session := must(gsql.Open(gsql.Options{}))
	defer func() { check(session.Close()) }()

	schema := arrow.NewSchema([]arrow.Field{{Name: "name", Type: arrow.BinaryTypes.String}}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"name": "Ada"}, {"name": "Grace"}]`))
	check(err)
	check(session.Register(ctx, "people", must(array.NewRecordReader(schema, []arrow.RecordBatch{batch}))))

	result := must(session.Query(ctx, "SELECT name, length(name) AS letters FROM people"))
	must(result.Print(os.Stdout, gsql.PrintOptions{Format: "csv"}))
	// Output:
	// name,letters
	// Ada,3
	// Grace,5
}

func ExampleResult_Plan() {
	session := must(gsql.Open(gsql.Options{}))
	defer func() { check(session.Close()) }()

	result := must(session.Query(context.Background(),
		"SELECT /*+ MERGE(a), BROADCAST(typo) */ * FROM range(10) a JOIN range(10) b USING (id)"))
	defer func() { check(result.Close()) }()

	plan := result.Plan()
	fmt.Println(plan.Joins[0].Strategy)
	for _, hint := range plan.Hints {
		fmt.Println(hint.Text, hint.Applied)
	}
	fmt.Println(len(result.Warnings()), "warning")
	// Unordered output:
	// SortMergeJoin
	// MERGE(a) true
	// BROADCAST(typo) false
	// 1 warning
}

func ExampleError() {
	session := must(gsql.Open(gsql.Options{}))
	defer func() { check(session.Close()) }()

	_, err := session.Exec(context.Background(), "SELECT 1;\nSELECT * FROM nowhere")
	if failure, ok := errors.AsType[*gsql.Error](err); ok {
		line, column := failure.Pos.LineColumn()
		fmt.Println(failure.Class, line, column)
	}
	// Output: TABLE_OR_VIEW_NOT_FOUND 2 15
}

func ExampleOpen_concurrent() {
	counts := make([]int64, 3)
	var group sync.WaitGroup
	for i := range counts {
		group.Go(func() {
			session := must(gsql.Open(gsql.Options{Threads: 1, MemoryLimit: 256 << 20}))
			defer func() { check(session.Close()) }()
			result := must(session.Query(context.Background(), "SELECT count(*) FROM range(600) WHERE id % ? = 0", i+1))
			for result.Next() {
				counts[i] = result.RecordBatch().Column(0).(*array.Int64).Value(0)
			}
			check(result.Err())
		})
	}
	group.Wait()
	fmt.Println(counts)
	// Output: [600 300 200]
}
