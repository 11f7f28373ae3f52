int8 code
string message
