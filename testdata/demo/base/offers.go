package shop

var coupons = map[string]Coupon{
	"WELCOME": {Percent: 10},
	"STAFF":   {Percent: 30},
}
