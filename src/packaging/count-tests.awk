# Totals the logs of `make check`. Each cmocka or pytest test counts, and any other program or script counts as one.

FNR == 1 { ok = bad = 0 }
/^\[       OK \]/ { ok++ }
/ PASSED +\[ *[0-9]+%\]$/ { ok++ }
/^\[  FAILED  \] [0-9]+ test/ { bad += $4 }
/^PASS .* \(exit status: [0-9]+\)$/ { passed += ok ? ok : 1 }
/^(FAIL|ERROR) .* \(exit status: [0-9]+\)$/ { passed += ok; failed += bad ? bad : 1 }
END { printf "%d passed, %d failed\n", passed, failed }
