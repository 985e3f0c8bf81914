package shaders

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDirectivesNest(t *testing.T) {
	const template = `// gone
#for $i in N
#for $j in INNER_$i
f($i, $j);
#end
#end
#if N
once
#end
#if INNER_0u
never
#end
`
	assert.Equal(t, "const INNER_0u = 0u;\nconst INNER_1u = 2u;\nconst N = 2u;\nf(1u, 0u);\nf(1u, 1u);\nonce\n",
		Expand(Constants{"N": 2, "INNER_0u": 0, "INNER_1u": 2}, template))
}
