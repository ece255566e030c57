package shop

import "errors"

// ErrNoCoupon means that a code gives no discount.
var ErrNoCoupon = errors.New("no such coupon")

// Coupon takes a percentage off an order.
type Coupon struct {
	Percent int
}

// AddCoupon offers a coupon under a code.
func AddCoupon(code string, percent int) {
	coupons[code] = Coupon{Percent: percent}
}

// FindCoupon returns the coupon with this code.
func FindCoupon(code string) (Coupon, error) {
	coupon, ok := coupons[code]
	if !ok {
		return Coupon{}, ErrNoCoupon
	}
	return coupon, nil
}
