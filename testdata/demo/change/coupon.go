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

// AddCoupon offers a coupon under a code,
// until a date.
func AddCoupon(code string, percent int, until time.Time) {
	coupons[code] = Coupon{Percent: percent, Expires: until}
}

// FindCoupon returns the coupon with this code.
func FindCoupon(code string) (Coupon, error) {
	coupon, ok := coupons[code]
	if !ok || time.Now().After(coupon.Expires) {
		return Coupon{}, ErrNoCoupon
	}
	return coupon, nil
}
