package delta

import (
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
)

// The versions from which a protocol lists its features.
const listingReaderVersion, listingWriterVersion = 3, 7

var readerFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview", "v2Checkpoint",
	"vacuumProtocolCheck", "variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

// impliedFeatures has the features that each of the older writer versions adds.
var impliedFeatures = [listingWriterVersion][]string{
	2: {"appendOnly", "invariants"}, 3: {"checkConstraints"}, 4: {"changeDataFeed", "generatedColumns"},
	5: {"columnMapping"}, 6: {"identityColumns"},
}

// Features returns all that the protocol lists or implies, sorted.
func (p *Protocol) Features() []string {
	features := slices.Concat(p.ReaderFeatures, p.WriterFeatures)
	if p.MinWriterVersion < listingWriterVersion {
		features = append(features, slices.Concat(impliedFeatures[:max(p.MinWriterVersion+1, 0)]...)...)
	}
	slices.Sort(features)
	return slices.Compact(features)
}

func (p *Protocol) checkReadable(root string) error {
	if p.MinReaderVersion > listingReaderVersion {
		return sqlerr.DeltaInvalidProtocolVersion.New("The Delta table %s needs a reader of version %d, and gsql is one of version %d.",
			root, p.MinReaderVersion, listingReaderVersion)
	}
	for _, feature := range p.ReaderFeatures {
		switch {
		case feature == "catalogManaged" || feature == "catalogOwned-preview":
			return sqlerr.DeltaPathBasedAccessToCatalogManagedTableBlocked.New(
				"The Delta table %s has the feature %s: only its catalog knows its newest commits.", root, feature)
		case !slices.Contains(readerFeatures, feature):
			return sqlerr.DeltaUnsupportedFeaturesForRead.New("The Delta table %s has the reader feature %q, which gsql lacks.", root, feature)
		}
	}
	return nil
}

// writerFeatures are those that gsql keeps to, beside the reader features.
var writerFeatures = []string{
	"allowColumnDefaults", "appendOnly", "changeDataFeed", "checkConstraints", "clustering", "domainMetadata", "inCommitTimestamp",
	"invariants",
}

// dormantFeatures ask nothing of a writer until a column has an annotation that begins so.
var dormantFeatures = map[string]string{"generatedColumns": "delta.generationExpression", "identityColumns": "delta.identity."}

func isWritten(feature string) bool {
	return slices.Contains(readerFeatures, feature) || slices.Contains(writerFeatures, feature) || dormantFeatures[feature] != ""
}

// CheckWritable fails if the table asks something of its writers that gsql does not do.
func (s *Snapshot) CheckWritable() (err error) {
	if s.Protocol.MinWriterVersion > listingWriterVersion {
		return sqlerr.DeltaInvalidProtocolVersion.New("The Delta table %s needs a writer of version %d, and gsql is one of version %d.",
			s.Log.Root, s.Protocol.MinWriterVersion, listingWriterVersion)
	}
	lacks := func(feature string) {
		err = sqlerr.DeltaUnsupportedFeaturesForWrite.New("The Delta table %s has the writer feature %q, which gsql lacks.", s.Log.Root, feature)
	}
	for _, feature := range s.Protocol.Features() {
		if !isWritten(feature) {
			lacks(feature)
		}
	}
	eachColumn(s.Columns, func(c Column) {
		for feature, prefix := range dormantFeatures {
			if slices.ContainsFunc(slices.Collect(maps.Keys(c.Annotations)), func(key string) bool { return strings.HasPrefix(key, prefix) }) {
				lacks(feature)
			}
		}
	})
	return err
}

// has reports whether both writers and, if it concerns them, readers must know a feature.
func (p *Protocol) has(feature string) bool {
	return slices.Contains(p.Features(), feature) && (feature != "columnMapping" || p.MinReaderVersion > 1)
}

// with returns the lowest protocol that has the features of p and one more.
func (p *Protocol) with(feature string) *Protocol {
	if p.has(feature) {
		return p
	}
	next := *p
	if feature == "columnMapping" {
		next.MinReaderVersion = max(p.MinReaderVersion, 2)
	}
	implying := slices.IndexFunc(impliedFeatures[:], func(features []string) bool { return slices.Contains(features, feature) })
	if implying >= 0 && p.MinWriterVersion < listingWriterVersion {
		next.MinWriterVersion = max(p.MinWriterVersion, implying)
		return &next
	}
	next.MinWriterVersion = listingWriterVersion
	next.WriterFeatures = append(slices.DeleteFunc(p.Features(), func(own string) bool { return !p.has(own) }), feature)
	if implying < 0 && slices.Contains(readerFeatures, feature) || p.MinReaderVersion == listingReaderVersion {
		next.MinReaderVersion = listingReaderVersion
		next.ReaderFeatures = slices.DeleteFunc(slices.Clone(next.WriterFeatures), func(own string) bool {
			return !slices.Contains(readerFeatures, own)
		})
	}
	return &next
}
