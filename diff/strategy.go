package diff

import (
	"context"
	"slices"

	"github.com/sourcecompare/sourcecompare/internal/checksum"
	"github.com/sourcecompare/sourcecompare/internal/histogram"
	"github.com/sourcecompare/sourcecompare/internal/rule"
	"github.com/sourcecompare/sourcecompare/internal/segments"
	"github.com/sourcecompare/sourcecompare/source"
)

// leastRowsToHash is the size below which [Auto] streams, whatever the link.
const leastRowsToHash = 100_000

// narrow leaves out the rows that histograms or checksums prove equal, as far
// as the strategy asks. Whatever keeps those from working makes it stream. The
// readers are open, and neither projected nor read.
func narrow(ctx context.Context, readers [2]source.Reader, sources [2]source.Source, plan *Plan, opts Options, env source.Env) (segments.Narrowed, error) {
	whole := segments.Narrowed{Readers: readers}
	if opts.Strategy == Stream {
		return whole, nil
	}
	request := checksum.Request{Key: hashedPairs(plan.Key), Values: hashedPairs(plan.Values), Keyless: opts.Method == Keyless}
	for i, name := range []string{opts.LeftName, opts.RightName} {
		request.Sides[i] = segments.NewSide(ctx, name, sources[i], readers[i], env)
	}
	if opts.Method == IDs && len(plan.Key) == 1 {
		p := plan.Key[0]
		if r, err := rule.New(p.LeftField, p.RightField, request.Key[0].Options); err == nil {
			if narrowed, err := histogram.Narrow(request.Sides, segments.Column{At: request.Key[0].At, Rule: r}, 0); err == nil {
				return narrowed, nil
			}
		}
	}
	if opts.Strategy != Checksum && !hashingPays(request.Sides) {
		return whole, ctx.Err()
	}
	narrowed, err := checksum.Narrow(request)
	if err == nil {
		return narrowed, nil
	}
	if opts.Strategy == Checksum {
		env.Warnf("the rows were streamed, not compared by checksum: %v", err)
	}
	return whole, ctx.Err()
}

func hashedPairs(pairs []Pair) []checksum.Pair {
	hashed := make([]checksum.Pair, len(pairs))
	for i, p := range pairs {
		hashed[i] = checksum.Pair{
			At:      [2]int{p.Left, p.Right},
			Options: rule.Options{Trim: p.Rules.Trim, CaseInsensitive: p.Rules.CaseInsensitive, NullEqualsEmpty: p.Rules.NullEqualsEmpty},
		}
	}
	return hashed
}

// hashingPays reports whether a large table is behind a slow link. Over a fast
// one, a server sends its rows sooner than it hashes them.
func hashingPays(sides [2]segments.Side) bool {
	var servers []source.Checksummer
	for _, side := range sides {
		if server, ok := side.Reader.(source.Checksummer); ok {
			servers = append(servers, server)
		} else if side.Reopen == nil {
			return false
		}
	}
	return servers != nil && checksum.EstimateRows(sides) >= leastRowsToHash && slices.ContainsFunc(servers, source.Checksummer.SlowLink)
}
