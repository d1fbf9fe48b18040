package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A Signup says that a customer of the service has a new user.
type Signup struct {
	Customer string `json:"customer"`
	Email    string `json:"email"`
}

// A Mail is one message.
type Mail struct {
	To      string `json:"to"`
	Subject string `json:"subject"`
}

var (
	sendMail = queue.NewTask[Mail]("send_mail",
		queue.InQueue("mail"), queue.MaxAttempts(10), queue.Timeout(20*time.Second))
	// A dead webhook lets its customer's later ones pass, so it tries for over a day.
	sendWebhook = queue.NewTask[Signup]("send_webhook",
		queue.InQueue("webhooks"), queue.MaxAttempts(40), queue.Timeout(10*time.Second))
	reportDead = queue.NewTask[struct{}]("report_dead")
)

type service struct {
	q          *queue.Queue
	webhookURL string
	send       func(context.Context, Mail) error
}

// configure runs at each start: setting a value that the queue has changes nothing.
func (s *service) configure(ctx context.Context) error {
	return errors.Join(
		s.q.SetLimit(ctx, "mail", queue.Limit{Concurrency: 4}),
		s.q.SetRetention(ctx, queue.Retention{OlderThan: 30 * 24 * time.Hour}),
		s.q.SetSchedule(ctx, queue.Schedule{Name: "nightly", Cron: "0 3 * * *", Job: reportDead.Request(struct{}{})}),
	)
}

// signUp stores both jobs or neither, and is safe to repeat.
func (s *service) signUp(ctx context.Context, signup Signup) error {
	once := queue.Idempotent(fmt.Sprintf("%q %q", signup.Customer, signup.Email))
	_, err := s.q.EnqueueMany(ctx, []queue.Request{
		sendMail.Request(Mail{To: signup.Email, Subject: "Welcome"}, once),
		sendWebhook.Request(signup, once, queue.Key(signup.Customer)),
	})
	return err
}

func (s *service) worker() *worker.Worker {
	queues := []string{"mail", queue.DefaultQueue}
	if s.webhookURL != "" {
		queues = append(queues, "webhooks")
	}
	w := worker.New(s.q, worker.Queues(queues...))
	worker.Handle(w, sendMail, func(ctx context.Context, job *worker.Job[Mail]) error {
		return s.send(ctx, job.Payload)
	})
	worker.Handle(w, sendWebhook, s.deliver)
	worker.Handle(w, reportDead, s.report)
	return w
}

// report tells the operators of jobs that have been given up.
func (s *service) report(ctx context.Context, job *worker.Job[struct{}]) error {
	stats, err := s.q.Stats(ctx)
	if err != nil || stats.Dead == 0 {
		return err
	}
	subject := fmt.Sprintf("Report of %s: %d dead", job.Tick.Format(time.DateOnly), stats.Dead)
	return s.send(ctx, Mail{To: "ops@example.com", Subject: subject})
}
