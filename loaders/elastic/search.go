package elastic

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	// strictIndexes makes an error of a name that matches nothing, and of a
	// closed index that a pattern would otherwise pass over.
	strictIndexes = "allow_no_indices=false&ignore_unavailable=false&expand_wildcards=open,closed"
	// replyFields leaves out of a reply what is repeated in every hit, and unused.
	replyFields = "filter_path=_scroll_id,timed_out,_shards,_clusters,aggregations," +
		"hits.total,hits.hits._id,hits.hits._source,hits.hits.fields"
	keepAlive = "5m"
)

type searchReply struct {
	ScrollID string `json:"_scroll_id"`
	TimedOut bool   `json:"timed_out"`
	Shards   *struct {
		Total, Successful, Failed int
		Failures                  []struct{ Reason cause }
	} `json:"_shards"`
	Clusters struct{ Skipped, Partial, Failed int } `json:"_clusters"`
	Hits     struct {
		Total *struct {
			Value    int64
			Relation string
		}
		Hits []hit
	}
	Aggregations json.RawMessage
}

type hit struct {
	ID     string `json:"_id"`
	Source object `json:"_source"`
	Fields map[string][]any
}

// checkWhole refuses a reply that covers only a part of the documents, which
// the server sends with status 200. Its terminated_early is no sign of that:
// OpenSearch sets it whenever it has enough hits, and goes on counting.
func (c *client) checkWhole(r *searchReply) error {
	var fault string
	switch {
	case r.Shards == nil || r.Hits.Total == nil:
		return errors.New("the reply is not the result of a search")
	case r.TimedOut:
		fault = "the search timed out"
	case r.Shards.Failed > 0 || r.Shards.Successful < r.Shards.Total:
		fault = fmt.Sprintf("%d of %d shards failed", max(r.Shards.Failed, r.Shards.Total-r.Shards.Successful), r.Shards.Total)
		if len(r.Shards.Failures) > 0 {
			fault += " (" + excerpt(c.redact(r.Shards.Failures[0].Reason.String())) + ")"
		}
	case r.Clusters.Skipped+r.Clusters.Partial+r.Clusters.Failed > 0:
		fault = "a remote cluster did not answer in full"
	case r.Hits.Total.Relation != "eq":
		fault = "the count of documents is only a lower bound"
	default:
		return nil
	}
	return fmt.Errorf("the result is partial: %s; check the cluster's health and run again", fault)
}

func (c *client) searchPath() string {
	return c.index + "/_search?allow_partial_search_results=false&" + strictIndexes + "&" + replyFields
}

// search runs a search that has one page, and decodes its aggregations, if any.
func (c *client) search(ctx context.Context, body object, aggregations any) (*searchReply, error) {
	body["track_total_hits"] = true
	reply := new(searchReply)
	if err := c.call(ctx, http.MethodPost, c.searchPath(), body, reply); err != nil {
		return nil, err
	}
	if err := c.checkWhole(reply); err != nil {
		return nil, err
	}
	if aggregations != nil {
		if err := json.Unmarshal(reply.Aggregations, aggregations); err != nil {
			return nil, fmt.Errorf("reading the aggregations of a reply: %w", err)
		}
	}
	return reply, nil
}

// A scroll pages through a snapshot of the documents that match one search.
// Unlike a point in time, it is the same in both products and all versions.
type scroll struct {
	client      *client
	body        object
	id          string
	started     bool
	read, total int64
}

// next returns the next page, which is empty only after the last document. It is
// the count of documents that shows the scroll to be complete.
func (s *scroll) next(ctx context.Context) ([]hit, error) {
	if s.started && s.read == s.total {
		return nil, nil
	}
	path, body := "/_search/scroll?"+replyFields, object{"scroll": keepAlive, "scroll_id": s.id}
	if !s.started {
		path, body = s.client.searchPath()+"&scroll="+keepAlive, s.body
		body["track_total_hits"], body["sort"] = true, []string{"_doc"}
	}
	var reply searchReply
	err := s.client.call(ctx, http.MethodPost, path, body, &reply)
	if reply.ScrollID != "" {
		s.id = reply.ScrollID
	}
	if err == nil {
		err = s.client.checkWhole(&reply)
	}
	if err != nil {
		return nil, err
	}
	if !s.started {
		s.started, s.total = true, reply.Hits.Total.Value
	}
	s.read += int64(len(reply.Hits.Hits))
	if s.read > s.total || s.read < s.total && len(reply.Hits.Hits) == 0 {
		return nil, fmt.Errorf("the result is partial: the server counted %d documents but sent %d", s.total, s.read)
	}
	return reply.Hits.Hits, nil
}

// clear frees the snapshot on the server, also when ctx has ended.
func (s *scroll) clear(ctx context.Context) {
	if s.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	// If this fails, the snapshot expires by itself.
	_ = s.client.call(ctx, http.MethodDelete, "/_search/scroll", object{"scroll_id": []string{s.id}}, &struct{}{})
	s.id = ""
}
