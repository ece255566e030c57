package shop

// Total returns what an order costs, in cents. The code may be empty.
func Total(cents int, code string) (int, error) {
	if code == "" {
		return cents, nil
	}
	coupon, err := FindCoupon(code)
	if err != nil {
		return 0, err
	}
	return cents - cents*coupon.Percent/100, nil
}
