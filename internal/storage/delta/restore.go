package delta

import (
	"context"
	"maps"
	"slices"
)

// Restore commits the rows and the definition of an earlier version. Its column mapping comes back with its files,
// but the protocol never goes back.
func (c *Commit) Restore(ctx context.Context, old *Snapshot) (added, removed []*File, err error) {
	e := old.Edit()
	e.protocol = *c.Base.Protocol
	e.keep(c.Base, keyMaxColumnID, keyTimestamps, keyTimestampsVersion, keyTimestampsSince)
	if old.Metadata.SchemaString != c.Base.Metadata.SchemaString || !maps.Equal(e.Configuration, c.Base.Metadata.Configuration) ||
		!slices.Equal(e.PartitionColumns, c.Base.Metadata.PartitionColumns) || e.Description != c.Base.Metadata.Description {
		if c.Next, err = e.Finish(); err != nil {
			return nil, nil, err
		}
	}
	c.ReadsAll, c.added, c.removed = true, without(old.Files, c.Base.Files), without(c.Base.Files, old.Files)
	_, err = mapConcurrently(ctx, c.added, func(ctx context.Context, f *File) (any, error) { // VACUUM may have taken them
		if _, err := old.Log.file(ctx, f.Location, 0); err != nil {
			return nil, err
		}
		return old.DeletedRows(ctx, f)
	})
	if err != nil {
		return nil, nil, err
	}
	return c.added, c.removed, c.Run(ctx)
}
