package modelfile

const HeaderSize, Version = headerSize, version

var Seal = seal
