package connect

import (
	"github.com/google/uuid"

	"github.com/gsql/gsql/internal/base/sqlerr"
	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
)

// longFailure is a message that does not fit in a status, such as a traceback. The client fetches it at once.
type longFailure struct{ id, message string }

func (c *client) statusWithDetails(err error) error {
	const mostKept, longest = 16, 64 << 10
	if err == nil {
		return nil
	}
	message := describe(sqlerr.Classed(err, sqlerr.InternalError))
	if len(message) <= longestMessage {
		return statusOf(err)
	}
	if len(message) > longest {
		message = message[:longest/2] + "..." + message[len(message)-longest/2:]
	}
	failure := longFailure{uuid.NewString(), message}
	c.locked(func() { c.failures = append(c.failures[max(0, len(c.failures)+1-mostKept):], failure) })
	return statusWithID(err, failure.id)
}

func (c *call) fetchErrorDetails(r *pb.FetchErrorDetailsRequest) {
	response := &pb.FetchErrorDetailsResponse{SessionId: c.key.id, ServerSideSessionId: c.serverID}
	c.locked(func() {
		for _, failure := range c.failures {
			if failure.id == r.ErrorId {
				response.RootErrorIdx, response.Errors = new(int32(0)), []*pb.FetchErrorDetailsResponse_Error{{Message: failure.message}}
			}
		}
	})
	c.send(response)
}
