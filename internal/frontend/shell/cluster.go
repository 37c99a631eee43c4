package shell

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/base/redact"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/frontend/output"
	"github.com/gsql/gsql/internal/frontend/remote"
	"github.com/gsql/gsql/internal/frontend/sizes"
	"github.com/gsql/gsql/internal/value/arrowconv"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// Dial returns an engine on a Spark Connect server.
func Dial(ctx context.Context, address string, o remote.Options) (Engine, error) {
	client, err := remote.Dial(ctx, address, o)
	if err != nil {
		return nil, err
	}
	return cluster{client}, nil
}

type cluster struct{ *remote.Client }

func (c cluster) Progress() float64 { return 0 }

func (c cluster) Query(ctx context.Context, src *gsql.Source, params map[string]string) (Result, error) {
	result, err := c.Client.Query(ctx, src, params)
	if err != nil {
		return nil, err
	}
	return clusterResult{result}, nil
}

func (c cluster) Setting(ctx context.Context, key string) (string, bool, error) {
	rows, err := textRows(ctx, c, "SET "+types.QuoteName(key))
	if err != nil || len(rows) != 1 || len(rows[0]) < 2 || rows[0][1] == settings.Undefined {
		return "", false, err
	}
	if rows[0][1] == redact.Redacted {
		return "", false, sqlerr.UnresolvedVariable.New("The cluster hides the value of %s, which it takes for a secret.", key).
			Suggest("Give it with -d, or under another name.")
	}
	return rows[0][1], true, nil
}

func (c cluster) Sizes(ctx context.Context, tables ...string) (string, error) {
	run := func(ctx context.Context, statement string) ([][]string, error) { return textRows(ctx, c, statement) }
	return sizes.Cluster(run).Sizes(ctx, tables)
}

type clusterResult struct{ *remote.Result }

func (r clusterResult) Schema() *arrow.Schema {
	if schema := r.Result.Schema(); schema != nil {
		return schema
	}
	return arrow.NewSchema(nil, nil)
}

// RowsAffected knows of no write, since Spark Connect does not count its rows.
func (clusterResult) RowsAffected() (int64, bool) { return 0, false }

func (r clusterResult) Warnings() (warnings []gsql.Warning) {
	for _, w := range r.Result.Warnings() {
		warnings = append(warnings, gsql.Warning{Message: w.Message, Pos: w.Pos})
	}
	return warnings
}

func (r clusterResult) Print(w io.Writer, o output.Options) (output.Summary, error) {
	fields, err := arrowconv.Fields(r.Schema())
	if err != nil {
		return output.Summary{}, err
	}
	each := func(consume func(*vector.Batch) error) error {
		for r.Next() {
			b, err := arrowconv.Batch(fields, r.Record())
			if err == nil {
				err = consume(b)
			}
			if err != nil {
				return err
			}
		}
		return r.Err()
	}
	if len(fields) == 0 {
		return output.Summary{}, each(func(*vector.Batch) error { return nil })
	}
	return output.Print(w, output.Rows{Fields: fields, IsPlan: r.IsPlan(), Zone: r.Zone(), Each: each}, o)
}
