package command

import (
	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// save serves DataFrameWriter.save, which unlike INSERT OVERWRITE DIRECTORY has modes and partitions.
func (r *Runner) save(output *catalog.Object, q *binder.Bound, saving *sql.Saving) (*write, error) {
	dynamic, err := r.overwritesDynamically("", output)
	if err != nil {
		return nil, err
	}
	if err := r.partitionBy(output, saving.PartitionBy); err != nil {
		return nil, err
	}
	if err := r.checkTable(output, true); err != nil {
		return nil, err
	}
	q.Columns = inOrderOf(output, q)
	sink, err := r.Catalog.SaveSink(output, saving.Mode, dynamic && output.PartitionColumns > 0)
	return &write{rows: q, sink: sink}, err
}
