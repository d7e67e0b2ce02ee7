# discount prints the percentage that a coupon takes off.
discount() {
	case $1 in
	WELCOME) echo 10 ;;
	SPRING) echo 15 ;;
	*) echo 0 ;;
	esac
}
