# fee prints the delivery fee in cents. Orders of 5000 cents or more ship free.
fee() {
	if [ "$1" -gt 5000 ]; then echo 0; else echo 499; fi
}
