package index

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSimplifiedExpressionsKeepTheirValue(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.checks", "20000"))
	rapid.Check(t, func(t *rapid.T) {
		type known struct {
			Expr
			value int
		}
		var s Space
		var pool []known
		size := rapid.SampledFrom([]int{1, 2, 3, 4, 6, 8, 12, 16, 24, 7})
		for range 3 {
			limit := size.Draw(t, "limit")
			pool = append(pool, known{s.Var("", limit), rapid.IntRange(0, limit-1).Draw(t, "value")})
		}
		for range 8 {
			a, b := rapid.SampledFrom(pool).Draw(t, "a"), rapid.SampledFrom(pool).Draw(t, "b")
			_, high := a.Range()
			n := size.Draw(t, "n")
			confined, test := s.Confine(a.Plus(Const(-n)), 12)
			inside := a.value >= n && a.value < n+12
			next := []known{
				{a.Times(n).Plus(b.Expr), a.value*n + b.value},
				{a.Times(-1).Plus(Const(high + n)), high + n - a.value},
				{s.Div(a.Expr, n), a.value / n},
				{s.Mod(a.Expr, n), a.value % n},
			}
			if inside {
				next = append(next, known{confined, a.value - n})
			}
			pool = append(pool, rapid.SampledFrom(next).Draw(t, "next"))

			evaluate := func(e Expr) int {
				for _, v := range pool[:3] {
					e = s.Substitute(e, v.Expr, v.value)
				}
				require.Empty(t, e.terms)
				return e.constant
			}
			last := pool[len(pool)-1]
			low, high := last.Range()
			require.Equal(t, last.value, evaluate(last.Expr))
			require.True(t, low <= last.value && last.value <= high)
			require.Equal(t, inside, Test{Const(evaluate(test.Expr)), test.Limit}.Always())
			require.True(t, Const(evaluate(confined)).within(12))
		}
	})
}

func TestViewsSimplify(t *testing.T) {
	var s Space
	pixel, block, lane := s.Var("pixel", 100), s.Var("block", 12), s.Var("lane", 4)
	at := Dot([]Expr{pixel, block, lane}, []int{48, 4, 1})
	inline := func(definition string) string { return "(" + definition + ")" }
	confined, inside := s.Confine(s.Mod(at, 48).Plus(Const(-8)), 16)

	assert.Equal(t, "block * 4u + lane", NewPrinter(inline).Expr(s.Restride(at, []int{100, 8, 6}, []int{0, 6, 1})),
		"a channel's bias")
	assert.Equal(t, at.Key(), Dot(s.Unflatten(at, []int{10, 10, 8, 6}), []int{480, 48, 6, 1}).Key(), "a round trip")
	assert.Equal(t, "lane + (min(block - 2u, 3u)) * 4u", NewPrinter(inline).Expr(confined), "padding by whole vectors")
	assert.Equal(t, "(block - 2u < 4u)", NewPrinter(inline).Test(inside))
}
