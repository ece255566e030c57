package shop

import (
	"errors"
	"time"
)

// ErrNoCoupon means that a code gives no discount.
var ErrNoCoupon = errors.New("no such coupon")

// Coupon takes a percentage off an order.
type Coupon struct {
	Percent int
	Expires time.Time
}

var coupons = map[string]Coupon{
	"WELCOME": {Percent: 10},
	"STAFF":   {Percent: 30},
	"LAUNCH":  {Percent: 20, Expires: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)},
}

// FindCoupon returns the coupon with this code.
func FindCoupon(code string) (Coupon, error) {
	coupon, ok := coupons[code]
	if !ok || time.Now().After(coupon.Expires) {
		return Coupon{}, ErrNoCoupon
	}
	return coupon, nil
}
