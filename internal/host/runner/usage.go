package runner

// Bounds on reported figures. They are far above any real job, and keep sums
// from overflowing and a wrong sign from paying money back into a budget.
const (
	maxTokens = 1e15
	maxUSD    = 1e9
)

// Add returns the sum of two usages. Its cost is nil only if both are.
func (u Usage) Add(v Usage) Usage {
	sum := tokens(u.TokensIn+v.TokensIn, u.TokensCached+v.TokensCached, u.TokensOut+v.TokensOut)
	sum.Known = u.Known || v.Known
	if u.CostUSD == nil && v.CostUSD == nil {
		return sum
	}
	cost := u.cost() + v.cost()
	return sum.costing(&cost)
}

// since returns what was used between an earlier total and this one.
func (u Usage) since(earlier Usage) Usage {
	rest := tokens(u.TokensIn-earlier.TokensIn, u.TokensCached-earlier.TokensCached, u.TokensOut-earlier.TokensOut)
	rest.Known = u.Known
	if u.CostUSD == nil {
		return rest
	}
	return rest.costing(new(u.cost() - earlier.cost()))
}

func tokens(in, cached, out int64) Usage {
	in = min(max(in, 0), maxTokens)
	return Usage{TokensIn: in, TokensCached: min(max(cached, 0), in), TokensOut: min(max(out, 0), maxTokens), Known: true}
}

// costing returns u with a reported cost, which may be nil.
func (u Usage) costing(usd *float64) Usage {
	if usd != nil {
		u.CostUSD = new(min(max(*usd, 0), maxUSD))
	}
	return u
}

func (u Usage) cost() float64 {
	if u.CostUSD == nil {
		return 0
	}
	return *u.CostUSD
}

func (u Usage) spent() bool { return u.TokensIn > 0 || u.TokensOut > 0 || u.cost() > 0 }
