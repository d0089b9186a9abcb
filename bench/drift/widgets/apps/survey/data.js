const FORM = {
  completedHtml: '<p id="receipt">Booked: {name}, {workshop}, lunch {lunch}</p>',
  pages: [
    {
      questions: [
        { type: 'text', name: 'name', title: 'Your name', isRequired: true },
        { type: 'dropdown', name: 'workshop', title: 'Workshop', isRequired: true, choices: ['Bookbinding', 'Glassblowing', 'Pottery', 'Weaving'] },
      ],
    },
    { questions: [{ type: 'radiogroup', name: 'lunch', title: 'Lunch', isRequired: true, choices: ['Fish', 'Meat', 'Vegan'] }] },
  ],
};
