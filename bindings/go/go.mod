module chnative

go 1.23
