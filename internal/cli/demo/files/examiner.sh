# The demo's examiner. It is a script too, and has the request and the old code to go by.
printf 'discount %s\n' "Welcome 10" "spring 15" "Spring 15" "winter 0" >tests/testdata/exam.txt
echo "Both coupons in lower and mixed case, and one code that is no coupon."
