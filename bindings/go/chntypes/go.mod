module chnative/chntypes

go 1.23

require (
	chnative v0.0.0
	github.com/google/uuid v1.6.0
	github.com/paulmach/orb v0.14.0
	github.com/shopspring/decimal v1.6.0
)

replace chnative => ../
