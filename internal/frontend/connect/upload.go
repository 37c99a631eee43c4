package connect

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// blob is a piece of a createDataFrame that has been uploaded: its schema, or some of its rows.
type blob struct {
	schema  string
	fields  []types.Field
	batches []*vector.Batch
}

const cachePrefix = "cache/"

func (c *call) artifactStatus(r *pb.ArtifactStatusesRequest) {
	statuses := map[string]*pb.ArtifactStatusesResponse_ArtifactStatus{}
	c.locked(func() {
		for _, name := range r.Names {
			statuses[name] = &pb.ArtifactStatusesResponse_ArtifactStatus{Exists: c.blobs[name] != nil}
		}
	})
	c.send(&pb.ArtifactStatusesResponse{SessionId: c.key.id, ServerSideSessionId: c.serverID, Statuses: statuses})
}

func (c *call) addArtifacts(r *pb.AddArtifactsRequest) {
	response := &pb.AddArtifactsResponse{SessionId: c.key.id, ServerSideSessionId: c.serverID}
	add := func(name string, data []byte) {
		c.addBlob(name, data)
		response.Artifacts = append(response.Artifacts, &pb.AddArtifactsResponse_ArtifactSummary{Name: name, IsCrcSuccessful: true})
	}
	for ; r != nil; r = c.nextUpload() {
		for _, artifact := range r.GetBatch().GetArtifacts() {
			add(artifact.Name, checked(artifact.Data))
		}
		if begin := r.GetBeginChunk(); begin != nil {
			add(begin.Name, c.receiveChunks(begin))
		}
	}
	c.send(response)
}

// nextUpload returns nil after the last.
func (c *call) nextUpload() *pb.AddArtifactsRequest {
	r := &pb.AddArtifactsRequest{}
	err := c.stream.RecvMsg(r)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return must(r, err)
}

func (c *call) receiveChunks(begin *pb.AddArtifactsRequest_BeginChunkedArtifact) []byte {
	const largestArtifact = 1 << 30
	if begin.TotalBytes < 0 || begin.TotalBytes > largestArtifact {
		panic(sqlerr.ServerLimitExceeded.New("One upload may have at most %s.", units.Bytes(largestArtifact)))
	}
	c.mustHold(begin.TotalBytes)
	defer c.free(begin.TotalBytes)
	data := append(make([]byte, 0, begin.TotalBytes), checked(begin.InitialChunk)...)
	for received := int64(1); received < begin.NumChunks && int64(len(data)) <= begin.TotalBytes; received++ {
		data = append(data, checked(c.nextUpload().GetChunk())...)
	}
	if int64(len(data)) != begin.TotalBytes {
		panic(invalid("An upload does not have the size that was announced."))
	}
	return data
}

func checked(chunk *pb.AddArtifactsRequest_ArtifactChunk) []byte {
	if chunk == nil || int64(crc32.ChecksumIEEE(chunk.Data)) != chunk.Crc {
		panic(invalid("A chunk of an upload is missing or damaged."))
	}
	return chunk.Data
}

func (c *call) addBlob(name string, data []byte) {
	if !strings.HasPrefix(name, cachePrefix) {
		panic(sqlerr.Unsupported("addArtifacts of files (%s)", name))
	}
	b, size := &blob{}, int64(len(data))
	if bytes.HasPrefix(data, []byte("{")) {
		b.schema = string(data)
	} else {
		b = decodeRows(data)
	}
	c.mustHold(size)
	c.locked(func() { c.blobs[name] = b })
}
