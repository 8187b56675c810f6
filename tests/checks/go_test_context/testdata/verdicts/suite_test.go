package shop

import (
	"context"

	"github.com/stretchr/testify/suite"
)

type base struct{ suite.Suite }

type orders struct {
	*base
	size int
}

type notSuite struct{ inner suite.Suite }

func (s *orders) TestPing() {
	context.WithCancel(context.TODO()) // want use s.T().Context()
	s.T().Cleanup(func() { Ping(context.TODO()) })
}

func (ts *declaredElsewhere) TestPing() {
	ts.Require().NoError(Ping(context.TODO())) // want use ts.T().Context()
}

func (n notSuite) ping(id int) {
	Ping(context.TODO()) // want pass the test's context in
}

func (s *declaredElsewhere) TestPlain() {
	context.WithCancel(context.TODO()) // want use s.T().Context()
}

func (n notSuite) TestConnection() error {
	return Ping(context.TODO()) // want pass the test's context in
}
