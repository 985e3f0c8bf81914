// Package limit checks the numbers and the files that users give against their limits.
package limit

import "fmt"

// Check returns an error that names the setting and its range, unless the value is within that.
func Check[T int | float64](name string, value, low, high T) error {
	if value >= low && value <= high { // NaN fails both.
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, but is %v", name, low, high, value)
}

// Optional is [Check] for a setting that may be left out.
func Optional[T int | float64](name string, value *T, low, high T) error {
	if value == nil {
		return nil
	}
	return Check(name, *value, low, high)
}

// Or returns a setting that was given, once it is checked, or else its default.
func Or[T int | float64](name string, value *T, byDefault, low, high T) (T, error) {
	if value == nil {
		return byDefault, nil
	}
	return *value, Check(name, *value, low, high)
}
