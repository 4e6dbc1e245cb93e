module client

go 1.24

require github.com/apache/arrow-adbc/go/adbc v1.13.0
